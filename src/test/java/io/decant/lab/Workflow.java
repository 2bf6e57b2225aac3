package io.decant.lab;

import io.decant.api.Annotations;
import java.net.URL;
import java.util.List;
import java.util.regex.Pattern;

/** Each kind of work that the controller does, and what its target must hold in the end. */
enum Workflow {
  IMPORT("image"),
  IMPORT_IN_PLACE("image"),
  UPLOAD("image"),
  CRON("image"),
  CSI_CLONE_AND_GROW("gold"),
  SNAPSHOT_CLONE("gold"),
  RESTORE_SNAPSHOT("gold"),
  COPY("gold"),
  COPY_FROM_SNAPSHOT("gold"),
  COPY_IN_PLACE("gold"),
  COPY_IN_PLACE_WITH_TWO_PODS("gold"),
  PROVISION(""),
  EXPAND(""),
  DELETE("");

  private static final String URL = "'http://images.invalid/disk'";

  private final String content;

  Workflow(String content) {
    this.content = content;
  }

  /** Empty for a local volume, whose storage is the agent's and not simulated. */
  String content() {
    return content;
  }

  /** Does what comes before the request, undisturbed. */
  void prepare(Scene scene, Replica admitting) {
    switch (this) {
      case IMPORT ->
          scene.draftDataVolume(admitting, "http: {url: " + URL + "}", "copy", "1Mi", "");
      case IMPORT_IN_PLACE -> scene.draftClaim("copy", Annotations.IMPORT + "endpoint: " + URL);
      case UPLOAD -> scene.draftDataVolume(admitting, "upload: {}", "copy", "1Mi", "");
      case CRON -> scene.draftCron("http: {url: " + URL + "}", "copy");
      case CSI_CLONE_AND_GROW ->
          scene.draftDataVolume(
              admitting, "pvc: " + scene.golden("csi-clone", true), "csi-clone", "2Mi", "");
      case SNAPSHOT_CLONE ->
          scene.draftDataVolume(
              admitting, "pvc: " + scene.golden("snapshot", true), "snapshot", "1Mi", "");
      case RESTORE_SNAPSHOT ->
          scene.draftDataVolume(
              admitting, "snapshot: " + scene.goldenSnapshot("snapshot"), "snapshot", "1Mi", "");
      case COPY ->
          scene.draftDataVolume(admitting, "pvc: " + scene.golden("copy", true), "copy", "1Mi", "");
      case COPY_FROM_SNAPSHOT ->
          scene.draftDataVolume(
              admitting, "snapshot: " + scene.goldenSnapshot("copy"), "copy", "2Mi", "");
      case COPY_IN_PLACE -> {
        scene.golden("copy", false);
        scene.draftClaim("copy", Annotations.CLONE_REQUEST + ": " + scene.name() + "/golden");
      }
      case COPY_IN_PLACE_WITH_TWO_PODS ->
          scene.draftDataVolume(
              admitting,
              "pvc: " + scene.golden("copy", true),
              "copy",
              "1Mi",
              Annotations.USE_POPULATOR + ": 'false'");
      case PROVISION -> scene.draftClaim("local", "");
      case EXPAND, DELETE -> scene.provisionLocally();
    }
  }

  void request(Scene scene) {
    switch (this) {
      case EXPAND -> scene.expand();
      case DELETE -> scene.delete();
      default -> scene.create();
    }
  }

  /** Whether the work is done, told without any other run to compare with. */
  boolean isDone(List<String> state) {
    String all = String.join("\n", state);
    return switch (this) {
      case CRON ->
          all.contains("UpToDate=True")
              && all.contains("holds <image> finalizers []")
              && state.stream()
                  .map(line -> line.split(" ", 2)[0])
                  .toList()
                  .equals(
                      List.of(
                          "DataImportCron",
                          "DataSource",
                          "DataVolume",
                          "PersistentVolume",
                          "PersistentVolumeClaim"));
      case DELETE -> state.isEmpty();
      case PROVISION ->
          all.contains("target Bound 1048576") && all.contains("Storage PUBLISHED 1048576");
      case EXPAND ->
          all.contains("target Bound 2097152") && all.contains("Storage PUBLISHED 2097152");
      default ->
          Pattern.compile(
                      "target Bound \\d+ holds <"
                          + content
                          + "> finalizers \\[\\].*state=Succeeded")
                  .matcher(all)
                  .find()
              && state.stream()
                  .allMatch(
                      line ->
                          line.matches(
                              "(PersistentVolumeClaim|VolumeSnapshot) \\S+/(target|golden) .*|DataVolume \\S+ Succeeded .*"
                                  + "|PersistentVolume \\S+ Bound \\d+ for (target|golden) .*|VolumeSnapshotContent .*"))
              && all.split("\nVolumeSnapshotContent ", -1).length
                  == all.split("\nVolumeSnapshot ", -1).length;
    };
  }
}
