package io.decant.datavolume;

import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Digests;
import io.decant.cluster.Mounts;
import io.decant.cluster.Settings;
import io.decant.cluster.View;
import io.decant.cluster.WorkerPod;
import io.decant.cluster.Writes;
import io.decant.plan.Image;
import io.decant.plan.Origin;
import io.decant.plan.Owner;
import io.decant.plan.Request;
import io.decant.plan.Sources;
import io.decant.plan.phase.ImageAccess;
import io.decant.plan.phase.Workers;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the size of the disk for a DataVolume that gives none. It halts while a pod measures. */
@ApplicationScoped
public class Sizing {
  // Upstream's spelling, so that what it measured is reused.
  private static final String VIRTUAL_SIZE = "cdi.Kubervirt.io/virtualSize";
  private static final String SOURCE_CAPACITY = "cdi.Kubervirt.io/sourceCapacity";

  /** A size, and whether it allows for a filesystem's overhead already. */
  record Found(long bytes, boolean includesOverhead) {}

  private final Sources sources;
  private final Workers workers;
  private final ImageAccess access;
  private final Mounts mounts;
  private final Settings settings;
  private final Writes writes;

  @Inject
  Sizing(
      Sources sources,
      Workers workers,
      ImageAccess access,
      Mounts mounts,
      Settings settings,
      Writes writes) {
    this.sources = sources;
    this.workers = workers;
    this.access = access;
    this.mounts = mounts;
    this.settings = settings;
    this.writes = writes;
  }

  Found find(DataVolume volume, Request request, View view) {
    return switch (request.origin()) {
      case Image image -> new Found(ofImage(volume, request, image, view), false);
      case Origin.Upload _ -> throw sizeNeeded("An upload has no size before it is sent");
      case Origin.Stored origin when origin.snapshot() -> ofSnapshot(origin, view);
      case Origin.Stored origin -> ofClaim(volume, request, sources.readyClaim(origin, view), view);
    };
  }

  private long ofImage(DataVolume volume, Request request, Image image, View view) {
    long size =
        request.content() == Job.Content.ARCHIVE
            ? Report.UNKNOWN
            : measure(
                volume,
                request,
                Meta.namespace(volume),
                view,
                pod -> new Job.MeasureImage(access.provide(image, volume, pod)));
    if (size <= 0) {
      throw sizeNeeded("The format of " + image.describe() + " does not tell its size");
    }
    if (size > settings.importSizeCap()) {
      throw sizeNeeded(
          "The image needs "
              + Sizes.exact(size)
              + ", above the cap of "
              + Sizes.human(settings.importSizeCap())
              + " on imports without a size");
    }
    return size;
  }

  private Found ofSnapshot(Origin.Stored origin, View view) {
    VolumeSnapshot snapshot = sources.readySnapshot(origin, view);
    if (snapshot.restoreBytes() == 0) {
      throw sizeNeeded("The " + origin.describe() + " has no restoreSize");
    }
    return new Found(snapshot.restoreBytes(), !sources.block(snapshot, view).orElse(false));
  }

  private Found ofClaim(
      DataVolume volume, Request request, PersistentVolumeClaim source, View view) {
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
      View view,
      Function<WorkerPod, Job> job) {
    Key key = new Key(namespace, "size-detection-" + Meta.uid(volume));
    Owner owner = new Owner(volume, Digests.of(request.origin().describe()), view);
    return workers
        .errand(
            owner,
            key,
            () -> {
              WorkerPod pod = Workers.draft(key, "cdi-size-detection", volume, request);
              return new Workers.Launch(pod, job.apply(pod));
            })
        .virtualSize();
  }

  private static Halt sizeNeeded(String cause) {
    return Halt.failed("SizeRequired", cause + ": set storage.resources.requests.storage.");
  }
}
