package io.decant.datavolume;

import io.decant.access.Need;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.plan.Image;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.reconcile.Key;
import java.util.List;
import java.util.Optional;

/** Reads a DataVolume's source fields. */
final class Origins {
  private Origins() {}

  /** Whether Decant fills its claim, rather than a provisioner or someone else's populator. */
  static boolean named(DataVolume volume) {
    return volume.getSpec().source() != null || volume.getSpec().sourceRef() != null;
  }

  static boolean cloning(DataVolume volume) {
    DataVolume.Source source = volume.getSpec().source();
    return source == null
        ? volume.getSpec().sourceRef() != null
        : source.pvc() != null || source.snapshot() != null;
  }

  static boolean uploading(DataVolume volume) {
    DataVolume.Source source = volume.getSpec().source();
    return source != null && source.upload() != null;
  }

  /** What its phases and the reasons of its events start with. */
  static String verb(DataVolume volume) {
    return cloning(volume) ? "Clone" : uploading(volume) ? "Upload" : "Import";
  }

  /** The DataSource that it names. */
  static Optional<Key> reference(DataVolume volume) {
    return Optional.ofNullable(volume.getSpec().sourceRef())
        .map(
            ref ->
                new Key(
                    Meta.text(ref.namespace()).orElse(Meta.namespace(volume)), ref.name().strip()));
  }

  /** What {@code spec.source} names. Halts if that is invalid or not supported. */
  static Optional<Origin> direct(DataVolume volume) {
    DataVolume.Source source = volume.getSpec().source();
    if (source == null) {
      return Optional.empty();
    }
    if (source.upload() != null) {
      return Optional.of(new Origin.Upload());
    }
    Optional<Origin.Stored> stored =
        DataSources.stored(source.pvc(), source.snapshot(), Meta.namespace(volume));
    return Optional.of(stored.isPresent() ? stored.get() : Image.of(source).checked());
  }

  static List<Need> needs(DataVolume volume, Origin origin) {
    return Request.needs(Meta.namespace(volume), origin, volume.getSpec().serviceAccountName());
  }
}
