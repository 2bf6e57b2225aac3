package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.StorageClasses;
import io.decant.kube.ApiErrors;
import io.decant.kube.Topology;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.local.claim.NodeSelection;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.nodecopy.NodeCopies;
import io.decant.transfer.nodecopy.NodeCopyRequest;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Has a DataImportCron's newest import copied to the nodes that it names, before any clone asks.
 */
@ApplicationScoped
class AdvanceCopies {
  private static final String CONDITION = "ReadyOnNodes";
  private static final Pattern LABEL = Pattern.compile("\\s*([\\w./-]+)\\s*==?\\s*([\\w.-]*)\\s*");

  private final Caches caches;
  private final CloneSources sources;
  private final ClaimPlacement placement;
  private final TransferRecords records;
  private final NodeCopies copies;

  @Inject
  AdvanceCopies(
      Caches caches,
      CloneSources sources,
      ClaimPlacement placement,
      TransferRecords records,
      NodeCopies copies) {
    this.caches = caches;
    this.sources = sources;
    this.placement = placement;
    this.records = records;
    this.copies = copies;
  }

  void advance(CronPass pass, Source.Stored newest) {
    Optional<String> selector = Meta.annotation(pass.cron(), Annotations.READY_ON_NODES);
    if (selector.isEmpty()) {
      pass.removeCondition(CONDITION);
      return;
    }
    Outcome outcome = ApiErrors.outcomeOf(() -> copyTo(labels(selector.get()), pass, newest));
    if (outcome instanceof Outcome.Explained why) {
      pass.condition(CONDITION, false, why.reason(), why.message());
    } else {
      pass.condition(CONDITION, true, CONDITION, "Every chosen node has the DataSource's import.");
    }
    // Nodes come, and room is freed, without waking a DataImportCron.
    pass.wakeAt(pass.now().plusSeconds(outcome.is(Reason.IN_PROGRESS) ? 2 : 30));
  }

  private Outcome copyTo(Map<String, String> labels, CronPass pass, Source.Stored newest) {
    StorageClass storageClass =
        classOf(pass, newest)
            .filter(found -> Claims.isLocal(found.getProvisioner()))
            .orElseThrow(
                () ->
                    Reason.INVALID_REQUEST.halt(
                        "Only Decant's local volumes are copied to nodes."));
    Optional<String> home =
        newest.snapshot()
            ? sources.snapshot(newest.key(), pass.view()).flatMap(sources::home)
            : sources.claim(newest.key(), pass.view()).flatMap(placement::home);
    List<String> nodes =
        caches.nodes().list().stream()
            .filter(node -> Meta.labels(node).entrySet().containsAll(labels.entrySet()))
            .filter(Topology.of(storageClass).and(NodeSelection::takesNewVolumes))
            .map(Meta::name)
            .sorted()
            .toList();
    if (nodes.isEmpty()) {
      return Reason.NO_SUITABLE_NODE.outcome("No node with these labels takes new volumes.");
    }
    Request request = Request.of(newest, pass.cron().getSpec().template().spec(), null, 0);
    List<Outcome.Explained> missing = new ArrayList<>();
    for (String node : nodes) {
      var asked =
          new NodeCopyRequest(pass.cron(), request, storageClass, node, Instant.EPOCH, true);
      if (!home.equals(Optional.of(node))
          && ApiErrors.outcomeOf(() -> copy(asked, pass.view())) instanceof Outcome.Explained why) {
        missing.add(why);
      }
    }
    if (missing.isEmpty()) {
      return Outcome.done();
    }
    String count =
        (nodes.size() - missing.size())
            + " of "
            + nodes.size()
            + " nodes have the DataSource's import.";
    return missing.stream()
        .filter(why -> !Reason.routine(why.reason()))
        .findFirst()
        .<Outcome>map(why -> new Outcome.Waiting(why.reason(), count + " " + why.message()))
        .orElse(Reason.IN_PROGRESS.outcome(count));
  }

  private Outcome copy(NodeCopyRequest asked, CacheView view) {
    TransferRecord making =
        copies
            .obtain(asked, view, _ -> {})
            .flatMap(copy -> records.of(copy, view))
            .orElseThrow(
                () ->
                    Reason.INSUFFICIENT_CAPACITY.halt(
                        "Node " + asked.node() + " lacks room for a copy and a clone."));
    TransferRecord.Explanation status = making.status();
    return making.succeeded()
        ? Outcome.done()
        : status == null
            ? Reason.IN_PROGRESS.outcome("The copy is new.")
            : new Outcome.Waiting(
                status.reason(), "Node " + asked.node() + ": " + status.message());
  }

  /** A snapshot has none, so it is the template's or else the default. */
  private Optional<StorageClass> classOf(CronPass pass, Source.Stored newest) {
    if (!newest.snapshot()) {
      return sources.claim(newest.key(), pass.view()).flatMap(caches::classOf);
    }
    return caches
        .classes()
        .get(pass.cron().getSpec().template().spec().claim().storageClassName())
        .or(() -> StorageClasses.defaultAmong(caches.classes().list(), true));
  }

  private static Map<String, String> labels(String selector) {
    Map<String, String> labels = new HashMap<>();
    for (String part : selector.split(",", -1)) {
      Matcher label = LABEL.matcher(part);
      if (!label.matches()) {
        throw Reason.INVALID_REQUEST.halt(
            Annotations.READY_ON_NODES + " must be node labels, such as disk=ssd,zone=a.");
      }
      labels.put(label.group(1), label.group(2));
    }
    return labels;
  }
}
