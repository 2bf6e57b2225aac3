package io.decant.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's HTTP surface on loopback: whom it obeys, and how it runs slow commands. */
class CommandServerTest {
  private static final VolumeSpec SOURCE =
      new VolumeSpec("default", "source", "slow", 1, "", Map.of());
  private static final VolumeSpec CLONE =
      new VolumeSpec("default", "clone", "slow", 1, "", Map.of());
  private static final byte[] PREPARE = AgentWire.encode(new AgentCommand.Prepare(SOURCE, 1));

  private final KeyPair controller = AgentWire.newKeys();
  private final HttpClient http = HttpClient.newHttpClient();

  @TempDir Path temp;
  private CommandServer server;

  /** Its copies last until the file {@code finish} exists. */
  private final class SlowMedium implements Medium {
    @Override
    public void create(Path folder, VolumeSpec spec) {}

    @Override
    public void copy(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec)
        throws IOException {
      Programs.run(
          "timeout",
          "60",
          "sh",
          "-c",
          "until [ -e \"$0/finish\" ]; do sleep 0.05; done",
          temp.toString());
    }
  }

  @BeforeEach
  void start() throws IOException {
    Files.writeString(temp.resolve("uid"), "this-pod");
    Files.writeString(temp.resolve("controller-key"), AgentWire.keyText(controller.getPublic()));
    var store =
        new Store(
            new Pools(temp.resolve("pools"), new LoopDevices(temp.resolve("links"))),
            Map.of("slow", new SlowMedium()));
    server =
        new CommandServer(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), temp, store);
    server.start();
  }

  @AfterEach
  void stop() {
    server.close();
    http.close();
  }

  @Test
  void obeysOnlyWhatTheLeaderSignedForThisPod() throws Exception {
    byte[] other = AgentWire.encode(new AgentCommand.Survey());
    for (String signature :
        List.of(
            "",
            "not base64",
            AgentWire.sign(AgentWire.newKeys().getPrivate(), "this-pod", PREPARE),
            AgentWire.sign(controller.getPrivate(), "another-nodes-pod", PREPARE),
            sign(other))) {
      assertThat(post(PREPARE, signature).statusCode()).isEqualTo(403);
    }
    assertThat(send(new AgentCommand.Survey()).volumes()).isEmpty();
    assertThat(post(PREPARE, sign(PREPARE)).statusCode()).isEqualTo(200);

    for (String key : List.of("", AgentWire.keyText(AgentWire.newKeys().getPublic()))) {
      Files.writeString(temp.resolve("controller-key"), key);
      assertThat(post(PREPARE, sign(PREPARE)).statusCode()).isEqualTo(403);
    }
  }

  @Test
  void refusesAPathEvenFromTheController() throws Exception {
    byte[] command =
        new String(PREPARE, UTF_8).replace("\"source\"", "\"../../../escaped\"").getBytes(UTF_8);

    var response = post(command, sign(command));

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(new String(response.body(), UTF_8)).contains("is not a name");
    assertThat(temp.resolve("escaped")).doesNotExist();
  }

  @Test
  void aSourceOutlivesTheCopyOfIt() throws Exception {
    var clone = startClone();
    assertThat(send(new AgentCommand.Delete(SOURCE)).result()).isEqualTo(Result.BUSY);

    Files.createFile(temp.resolve("finish"));

    assertThat(finish(clone).volumes())
        .containsExactly(new AgentReply.Stored(CLONE, AgentReply.State.PREPARED));
    assertThat(finish(new AgentCommand.Delete(SOURCE)).volumes()).isEmpty();
  }

  @Test
  void abandoningACloneStopsItsCopy() throws Exception {
    startClone();

    finish(new AgentCommand.Abandon(CLONE));

    assertThat(send(new AgentCommand.Survey()).volumes())
        .extracting(AgentReply.Stored::spec)
        .containsExactly(SOURCE);
    assertThat(temp.resolve("pools/default/incoming/clone")).doesNotExist();
  }

  private AgentCommand startClone() throws Exception {
    finish(new AgentCommand.Prepare(SOURCE, 1));
    var clone = new AgentCommand.Clone(CLONE, SOURCE.name(), 1);
    assertThat(send(clone).result()).isEqualTo(Result.BUSY);
    return clone;
  }

  private AgentReply finish(AgentCommand command) {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> send(command), reply -> reply.result() == Result.DONE);
  }

  private AgentReply send(AgentCommand command) throws Exception {
    byte[] body = AgentWire.encode(command);
    return AgentWire.decode(post(body, sign(body)).body(), AgentReply.class);
  }

  private String sign(byte[] body) {
    return AgentWire.sign(controller.getPrivate(), "this-pod", body);
  }

  private HttpResponse<byte[]> post(byte[] body, String signature) throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + AgentWire.PATH))
            .header(AgentWire.SIGNATURE_HEADER, signature)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }
}
