package io.decant.datavolume;

import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.datasource.DataSourceResolver;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import java.util.List;
import java.util.Optional;

/** Reads a DataVolume's source fields. */
final class DataVolumeSources {
  private DataVolumeSources() {}

  /** Whether Decant fills its claim, rather than a provisioner or someone else's populator. */
  static boolean named(DataVolume volume) {
    return volume.getSpec().source() != null || volume.getSpec().sourceRef() != null;
  }

  static TransferKind kind(DataVolume volume) {
    DataVolume.Source source = volume.getSpec().source();
    if (source == null) {
      return volume.getSpec().sourceRef() == null ? TransferKind.IMPORT : TransferKind.CLONE;
    }
    if (source.pvc() != null || source.snapshot() != null) {
      return TransferKind.CLONE;
    }
    return source.upload() == null ? TransferKind.IMPORT : TransferKind.UPLOAD;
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
  static Optional<Source> direct(DataVolume volume) {
    DataVolume.Source source = volume.getSpec().source();
    if (source == null) {
      return Optional.empty();
    }
    if (source.upload() != null) {
      return Optional.of(new Source.Upload());
    }
    Optional<Source.Stored> stored =
        DataSourceResolver.stored(source.pvc(), source.snapshot(), Meta.namespace(volume));
    return Optional.of(stored.isPresent() ? stored.get() : RemoteImage.of(source).checked());
  }

  static List<Permission> needs(DataVolume volume, Source origin) {
    return Request.needs(Meta.namespace(volume), origin, volume.getSpec().serviceAccountName());
  }
}
