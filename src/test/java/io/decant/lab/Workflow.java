package io.decant.lab;

import io.decant.api.Annotations;
import java.net.URL;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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
  NODE_COPY("gold"),
  MOVE("gold"),
  MOVE_IN_USE("gold"),
  DRAIN("gold"),
  TRANSFER_CLAIM("gold"),
  TRANSFER_DATA_VOLUME("image"),
  PROVISION(""),
  EXPAND(""),
  DELETE(""),
  SNAPSHOT_LOCAL(""),
  RESTORE_LOCAL(""),
  DELETE_LOCAL_SNAPSHOT("");

  private static final String URL = "'http://images.invalid/disk'";

  private final String content;

  Workflow(String content) {
    this.content = content;
  }

  /** Empty for a local volume, whose storage is the agent's and not simulated. */
  String content() {
    return content;
  }

  boolean hasWorker() {
    return !content.isEmpty()
        && this != CSI_CLONE_AND_GROW
        && this != SNAPSHOT_CLONE
        && this != RESTORE_SNAPSHOT
        && this != TRANSFER_CLAIM
        && this != TRANSFER_DATA_VOLUME;
  }

  /** Whether the claim {@code target} is deleted and made anew. */
  boolean moves() {
    return this == MOVE || this == MOVE_IN_USE || this == DRAIN;
  }

  /** Whether there is a point from which deleting the request no longer stops it. */
  boolean replacesClaim() {
    return moves() || this == TRANSFER_CLAIM || this == TRANSFER_DATA_VOLUME;
  }

  /** Whether it starts from nothing but the claim that it is about. */
  boolean hasNoSource() {
    return this == PROVISION || this == EXPAND || this == DELETE;
  }

  boolean readsClaim() {
    return content.equals("gold")
        && !replacesClaim()
        && this != RESTORE_SNAPSHOT
        && this != COPY_FROM_SNAPSHOT;
  }

  /** Does what comes before the request, undisturbed. */
  void prepare(Scenario scenario, Replica admitting) {
    switch (this) {
      case IMPORT ->
          scenario.draftDataVolume(admitting, "http: {url: " + URL + "}", "copy", "1Mi", "");
      case IMPORT_IN_PLACE -> scenario.draftClaim("copy", Annotations.IMPORT + "endpoint: " + URL);
      case UPLOAD -> scenario.draftDataVolume(admitting, "upload: {}", "copy", "1Mi", "");
      case CRON -> scenario.draftCron("http: {url: " + URL + "}", "copy");
      case CSI_CLONE_AND_GROW ->
          scenario.draftDataVolume(
              admitting, "pvc: " + scenario.golden("csi-clone", true), "csi-clone", "2Mi", "");
      case SNAPSHOT_CLONE ->
          scenario.draftDataVolume(
              admitting, "pvc: " + scenario.golden("snapshot", true), "snapshot", "1Mi", "");
      case RESTORE_SNAPSHOT ->
          scenario.draftDataVolume(
              admitting, "snapshot: " + scenario.goldenSnapshot("snapshot"), "snapshot", "1Mi", "");
      case COPY ->
          scenario.draftDataVolume(
              admitting, "pvc: " + scenario.golden("copy", true), "copy", "1Mi", "");
      case COPY_FROM_SNAPSHOT ->
          scenario.draftDataVolume(
              admitting, "snapshot: " + scenario.goldenSnapshot("copy"), "copy", "2Mi", "");
      case COPY_IN_PLACE -> {
        scenario.golden("copy", false);
        scenario.draftClaim("copy", Annotations.CLONE_REQUEST + ": " + scenario.name() + "/golden");
      }
      case COPY_IN_PLACE_WITH_TWO_PODS ->
          scenario.draftDataVolume(
              admitting,
              "pvc: " + scenario.golden("copy", true),
              "copy",
              "1Mi",
              Annotations.USE_POPULATOR + ": 'false'");
      case NODE_COPY -> scenario.draftCloneBesideAnOutdatedNodeCopy(admitting);
      case MOVE -> scenario.moves().draftMoveToOtherNode();
      case MOVE_IN_USE -> scenario.moves().draftMoveOfClaimInUse();
      case DRAIN -> scenario.moves().draftDrain();
      case TRANSFER_CLAIM -> scenario.moves().draftClaimTransfer();
      case TRANSFER_DATA_VOLUME -> scenario.moves().draftDataVolumeTransfer(admitting);
      case PROVISION -> scenario.draftClaim("local", "");
      case EXPAND, DELETE -> scenario.provisionLocally();
      case SNAPSHOT_LOCAL -> scenario.draftLocalSnapshot();
      case RESTORE_LOCAL -> scenario.draftLocalRestore();
      case DELETE_LOCAL_SNAPSHOT -> {
        scenario.draftLocalSnapshot();
        scenario.create();
        scenario.awaitSnapshot("target");
      }
    }
  }

  void request(Scenario scenario) {
    switch (this) {
      case EXPAND -> scenario.expand();
      case DELETE, DELETE_LOCAL_SNAPSHOT -> scenario.delete();
      default -> scenario.create();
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
      case MOVE ->
          isReplaced(state, 4, "VolumeMove scenario/move Succeeded", "node=" + Lab.OTHER_NODE);
      case MOVE_IN_USE -> isReplaced(state, 3, "VolumeMove scenario/move Succeeded");
      case DRAIN -> isReplaced(state, 5, "NodeDrain scenario Succeeded", "node=lab");
      case TRANSFER_CLAIM -> isReplaced(state, 4, "ObjectTransfer scenario Complete");
      case TRANSFER_DATA_VOLUME ->
          isReplaced(
              state, 5, "ObjectTransfer scenario Complete", "DataVolume scenario/target Succeeded");
      case DELETE -> state.isEmpty();
      case NODE_COPY ->
          all.matches("(?s).*target Bound \\d+ holds <gold> finalizers \\[][^\n]*nodeCopy=.*")
              && all.contains("target Succeeded")
              && state.size() == 7;
      case SNAPSHOT_LOCAL -> all.contains("target ready") && all.contains("Storage SNAPSHOT");
      case RESTORE_LOCAL ->
          all.contains("target Bound") && all.split("Storage PUBLISHED", -1).length == 3;
      case DELETE_LOCAL_SNAPSHOT ->
          !all.contains("VolumeSnapshot")
              && !all.contains("SNAPSHOT")
              && all.contains("golden Bound");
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

  private boolean isReplaced(List<String> state, int lines, String... marks) {
    String all = String.join("\n", state);
    return state.size() == lines
        && Stream.of(marks).allMatch(all::contains)
        && all.contains("target Bound 1048576 holds <" + content + ">")
        && all.contains("for target then Delete")
        && !all.contains("handover");
  }
}
