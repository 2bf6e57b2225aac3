package io.decant.datavolume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.DataVolume;
import io.decant.api.Serialization;
import io.decant.api.StorageProfile;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageChoiceTest {
  private static final List<StorageClass> CLASSES =
      List.of(
          storageClass("ordinary", 2020, "storageclass.kubernetes.io/is-default-class"),
          storageClass("a-old", 2020, "storageclass.kubevirt.io/is-default-virt-class"),
          storageClass("c-new", 2021, "storageclass.kubevirt.io/is-default-virt-class"),
          storageClass("b-new", 2021, "storageclass.kubevirt.io/is-default-virt-class"));
  private static final List<StorageProfile.PropertySet> MODES =
      List.of(
          new StorageProfile.PropertySet(List.of("ReadWriteMany"), "Block"),
          new StorageProfile.PropertySet(List.of("ReadWriteOnce"), "Filesystem"));

  private static final PersistentVolume MANUAL =
      new PersistentVolumeBuilder()
          .withNewMetadata()
          .withName("disk")
          .endMetadata()
          .withNewSpec()
          .withStorageClassName("manual")
          .withAccessModes("ReadWriteOnce")
          .withVolumeMode("Block")
          .endSpec()
          .build();

  private static StorageClass storageClass(String name, int year, String marker) {
    return new StorageClassBuilder()
        .withNewMetadata()
        .withName(name)
        .withCreationTimestamp(year + "-01-01T00:00:00Z")
        .addToAnnotations(marker, "true")
        .endMetadata()
        .build();
  }

  private static StorageChoice choose(String spec, List<StorageClass> classes) {
    return StorageChoice.of(
        Serialization.SERIALIZATION.unmarshal("---\n{" + spec + "}", DataVolume.Spec.class),
        classes,
        _ -> MODES,
        () -> List.of(MANUAL));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      storage: {}                                  | b-new    | ReadWriteMany | Block
      storage: {storageClassName: a-old}           | a-old    | ReadWriteMany | Block
      storage: {storageClassName: manual}          | manual   | ReadWriteOnce | Block
          storage: {volumeMode: Filesystem}            | b-new    | ReadWriteOnce | Filesystem
      storage: {accessModes: [ReadWriteOnce]}      | b-new    | ReadWriteOnce | Filesystem
      storage: {accessModes: [ReadOnlyMany]}       | b-new    | ReadOnlyMany  | Filesystem
      storage: {}, contentType: archive            | ordinary | ReadWriteOnce | Filesystem
      pvc: {accessModes: [ReadWriteMany]}          | ordinary | ReadWriteMany | Filesystem
      """)
  void completesWhatIsMissing(String spec, String className, String access, String mode) {
    StorageChoice choice = choose(spec, CLASSES);
    assertThat(List.of(choice.className(), choice.accessModes(), choice.volumeMode()))
        .containsExactly(className, List.of(access), mode);
  }

  @Test
  void saysWhatToSetWhenNoClassCanHelp() {
    assertThatThrownBy(() -> choose("storage: {}", List.of()))
        .hasMessageContaining("set storageClassName or accessModes");
    assertThatThrownBy(() -> choose("storage: {storageClassName: absent}", CLASSES))
        .hasMessageContaining(
            "The storage class absent does not exist, and no free PersistentVolume has it");
  }
}
