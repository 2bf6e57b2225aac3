package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import java.util.Optional;

/** The claim or snapshot that a claim's {@code dataSource} names. */
public record DataSourceName(boolean snapshot, Key key) {

  /** The API server copies {@code dataSource} into {@code dataSourceRef}. */
  public static Optional<DataSourceName> of(PersistentVolumeClaim claim) {
    TypedObjectReference source = claim.getSpec().getDataSourceRef();
    if (source == null) {
      return Optional.empty();
    }
    var key =
        new Key(Meta.text(source.getNamespace()).orElse(Meta.namespace(claim)), source.getName());
    return switch (Meta.text(source.getApiGroup()).orElse("") + "/" + source.getKind()) {
      case "/PersistentVolumeClaim" -> Optional.of(new DataSourceName(false, key));
      case VolumeSnapshot.GROUP + "/VolumeSnapshot" -> Optional.of(new DataSourceName(true, key));
      default -> Optional.empty();
    };
  }

  /** Present if the source is to be copied from another node. It is never in another namespace. */
  public static Optional<DataSourceName> toCopy(PersistentVolumeClaim claim) {
    return of(claim)
        .filter(_ -> Meta.is(claim, Annotations.COPIED_ACROSS_NODES, Meta.uid(claim)))
        .filter(source -> source.key().namespace().equals(Meta.namespace(claim)));
  }

  /** Whether a populator, Decant's pipeline included, is to supply the claim's volume. */
  static boolean awaitsPopulator(PersistentVolumeClaim claim) {
    return claim.getSpec().getDataSourceRef() != null
        && (of(claim).isEmpty() || toCopy(claim).isPresent());
  }

  String describe() {
    return "The source " + (snapshot ? "snapshot " : "claim ") + key.name();
  }
}
