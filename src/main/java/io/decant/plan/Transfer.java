package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Patch;
import io.decant.cluster.View;
import io.decant.cluster.Writes;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pass over one claim. It gathers what the pass learns, so that a single write records it. */
public final class Transfer {
  private final Adapter.Ask ask;
  private final View view;
  private final Writes writes;
  private final Map<String, @Nullable String> notes = new HashMap<>();
  private final Map<String, String> labels = new HashMap<>();
  private PersistentVolumeClaim claim;

  Transfer(PersistentVolumeClaim claim, Adapter.Ask ask, View view, Writes writes) {
    this.claim = claim;
    this.ask = ask;
    this.view = view;
    this.writes = writes;
  }

  /** The target, as last read or written. */
  public PersistentVolumeClaim claim() {
    return claim;
  }

  public Adapter.Ask ask() {
    return ask;
  }

  public View view() {
    return view;
  }

  /** An annotation for the next write; null removes it. */
  public void note(String annotation, @Nullable Object value) {
    notes.put(annotation, value == null ? null : value.toString());
  }

  /** Labels for the next write. Those that the claim has already keep their values. */
  public void inherit(Map<String, String> more) {
    labels.putAll(more);
  }

  /** Writes the notes now, for what must be on record before the next step. */
  public void save() {
    save(new Patch());
  }

  void save(Patch more) {
    String phase =
        Timeline.phase(
            noted(Annotations.STATE).flatMap(State::parse).orElse(State.WAITING),
            noted(Annotations.PHASE));
    note(Annotations.TIMELINE, Timeline.of(claim).entering(phase, Instant.now()).text());
    labels.keySet().removeAll(Meta.labels(claim).keySet());
    claim = writes.patch(claim, more.annotations(claim, notes).labels(claim, labels));
    notes.clear();
  }

  /** What the reasons of its events start with. */
  String verb() {
    boolean upload = noted(Annotations.SOURCE).equals(Optional.of(new Origin.Upload().describe()));
    return ask.cloning() ? "Clone" : upload ? "Upload" : "Import";
  }

  /** The annotation as it will be after the next write. */
  Optional<String> noted(String annotation) {
    return notes.containsKey(annotation)
        ? Meta.text(notes.get(annotation))
        : Meta.annotation(claim, annotation);
  }
}
