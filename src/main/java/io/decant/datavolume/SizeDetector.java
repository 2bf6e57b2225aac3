package io.decant.datavolume;

import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.protocol.Job;
import io.decant.protocol.Quantities;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.runtime.Settings;
import io.decant.runtime.Stale;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.pod.ImageAccess;
import io.decant.transfer.pod.ShortJobs;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Finds the size of the disk for a DataVolume that gives none. It halts while a pod measures. */
@ApplicationScoped
public class SizeDetector {
  // Upstream's spelling, so that what it measured is reused.
  private static final String VIRTUAL_SIZE = "cdi.Kubervirt.io/virtualSize";
  private static final String SOURCE_CAPACITY = "cdi.Kubervirt.io/sourceCapacity";

  /** A size, and whether it allows for a filesystem's overhead already. */
  record Found(long bytes, boolean includesOverhead) {}

  private final CloneSources sources;
  private final ShortJobs jobs;
  private final ImageAccess access;
  private final ClaimMounts mounts;
  private final Settings settings;
  private final Writes writes;

  @Inject
  SizeDetector(
      CloneSources sources,
      ShortJobs jobs,
      ImageAccess access,
      ClaimMounts mounts,
      Settings settings,
      Writes writes) {
    this.sources = sources;
    this.jobs = jobs;
    this.access = access;
    this.mounts = mounts;
    this.settings = settings;
    this.writes = writes;
  }

  Found find(DataVolume volume, Request request, CacheView view) {
    return switch (request.source()) {
      case RemoteImage image -> new Found(ofImage(volume, request, image, view), false);
      case Source.Upload _ -> throw sizeNeeded("An upload has no size before it is sent");
      case Source.Stored origin when origin.snapshot() -> ofSnapshot(origin, view);
      case Source.Stored origin -> ofClaim(volume, request, sources.readyClaim(origin, view), view);
    };
  }

  private long ofImage(DataVolume volume, Request request, RemoteImage image, CacheView view) {
    long size =
        request.content() == Job.Content.ARCHIVE
            ? Report.UNKNOWN
            : measure(
                volume,
                request,
                Meta.namespace(volume),
                view,
                pod ->
                    new Job.MeasureImage(
                        access.provide(image, volume, pod.spoolingUpTo(settings.importSizeCap()))));
    if (size <= 0) {
      throw sizeNeeded("The format of " + image.describe() + " does not tell its size");
    }
    if (size > settings.importSizeCap()) {
      throw sizeNeeded(
          "The image needs "
              + Quantities.text(size)
              + ", above the cap of "
              + Quantities.text(settings.importSizeCap())
              + " on imports without a size");
    }
    return size;
  }

  private Found ofSnapshot(Source.Stored origin, CacheView view) {
    VolumeSnapshot snapshot = sources.readySnapshot(origin, view);
    if (snapshot.restoreBytes() == 0) {
      throw sizeNeeded("The " + origin.describe() + " has no restoreSize");
    }
    return new Found(snapshot.restoreBytes(), !sources.block(snapshot, view).orElse(false));
  }

  private Found ofClaim(
      DataVolume volume, Request request, PersistentVolumeClaim source, CacheView view) {
    long capacity = Claims.capacityBytes(source);
    if (Claims.block(source) || request.content() == Job.Content.ARCHIVE) {
      return new Found(capacity, false);
    }
    String capacityText =
        source
            .getStatus()
            .getCapacity()
            .getOrDefault("storage", Sizes.quantity(capacity))
            .toString();
    Optional<Long> known =
        Meta.number(source, VIRTUAL_SIZE)
            .filter(_ -> Meta.is(source, SOURCE_CAPACITY, capacityText));
    if (known.isPresent()) {
      return new Found(known.get(), false);
    }
    long size =
        measure(
            volume,
            request,
            Meta.namespace(source),
            view,
            pod ->
                new Job.MeasureVolume(
                    pod.onNode(mounts.attachedNode(source).orElse(null)).source(source)));
    if (size <= 0) {
      return new Found(capacity, true);
    }
    writes.annotate(
        source, Map.of(VIRTUAL_SIZE, Long.toString(size), SOURCE_CAPACITY, capacityText));
    return new Found(size, false);
  }

  private long measure(
      DataVolume volume,
      Request request,
      String namespace,
      CacheView view,
      Function<WorkerPod, Job> job) {
    Key key = new Key(namespace, "size-detection-" + Meta.uid(volume));
    long tries = Objects.requireNonNullElse(volume.status().restartCount(), 0L);
    // Counting a try outdates its pod, so none is counted twice.
    var owner = new TemporaryOwner(volume, Digests.of(request.source().describe(), tries), view);
    return jobs.run(
            owner,
            key,
            request.source(),
            () -> {
              WorkerPod pod = WorkerPods.draft(key, "cdi-size-detection", volume, request);
              return new WorkerPods.Launch(pod, job.apply(pod));
            },
            crash -> {
              crash.failIfEvictedTooOften(tries);
              writes.patchStatus(
                  volume,
                  new Patch()
                      .change(
                          volume.getStatus(),
                          new DataVolumeProjection(volume).withoutClaim(crash.why()),
                          "status")
                      .set(tries + 1, "status", "restartCount"));
              throw new Stale("The next try has been counted.");
            })
        .virtualSize();
  }

  private static Halt sizeNeeded(String cause) {
    return Reason.SIZE_REQUIRED.halt(cause + ": set storage.resources.requests.storage.");
  }
}
