package io.decant.lab;

import io.decant.agent.LoopbackAgent;
import io.decant.protocol.AgentReply.Stored;
import io.decant.runtime.Deadlines;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * The control plane, the simulation and the agents that this JVM's tests share, one test at a time.
 */
record Lab(ControlPlane plane, Simulation simulation, List<LoopbackAgent> agents) {
  private static final Logger DECANT = Logger.getLogger("io.decant");
  private static final Logger CLIENT = Logger.getLogger("io.fabric8");
  private static final Logger WELD = Logger.getLogger("org.jboss.weld");

  /** It is cordoned, so it gets only the volumes that name it. */
  static final String OTHER_NODE = "other";

  private static Lab shared;

  static synchronized Lab shared() throws IOException {
    if (shared == null) {
      System.setProperty("sun.net.httpserver.nodelay", "true");
      var plane = new ControlPlane(_ -> {}, Duration.ofSeconds(1));
      divertLogs();
      shared = new Lab(plane, new Simulation(plane.admin()), new CopyOnWriteArrayList<>());
      shared.startAgent("lab");
      shared.startAgent(OTHER_NODE);
    }
    return shared;
  }

  KubernetesClient admin() {
    return plane.admin();
  }

  Replica replica(String name, Deadlines deadlines) throws IOException, GeneralSecurityException {
    return new Replica(plane, name, deadlines, Interference.NONE, List.of());
  }

  /** So that the next test need not wait for the Lease of a replica that this one killed. */
  void forgetLeader() {
    admin().leases().inNamespace("decant").delete();
  }

  /** From YAML, in which a flow mapping may span lines. */
  GenericKubernetesResource create(String namespace, String yaml) {
    var object =
        admin()
            .getKubernetesSerialization()
            .unmarshal("---\n" + yaml, GenericKubernetesResource.class);
    return admin().resource(object).inNamespace(namespace).create();
  }

  List<Stored> storage() {
    return agents.stream().flatMap(agent -> agent.volumes().stream()).toList();
  }

  void startAgent(String node) throws IOException {
    Path folder = plane.folder().resolve("pools-" + node);
    var agent = new LoopbackAgent(folder);
    agents.add(agent);
    simulation.agentFolders.add(folder);
    Pod pod =
        admin()
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withNamespace("decant")
                    .withName("agent-" + node)
                    .addToLabels("app.kubernetes.io/name", "decant-agent")
                    .endMetadata()
                    .withNewSpec()
                    .withNodeName(node)
                    .addNewContainer()
                    .withName("agent")
                    .withImage("never-run")
                    .endContainer()
                    .endSpec()
                    .build())
            .create();
    simulation.patch(
        pod,
        "status",
        "\"status\": {\"phase\": \"Running\", \"podIP\": \"%s\"}".formatted(agent.address()));
  }

  /** Every injected fault is logged, which would bury the tests' own output. */
  private static void divertLogs() throws IOException {
    var file = new FileHandler("target/lab/controller.log");
    file.setFormatter(new SimpleFormatter());
    for (Logger logger : List.of(DECANT, CLIENT, WELD)) {
      logger.setUseParentHandlers(false);
      logger.addHandler(file);
    }
  }
}
