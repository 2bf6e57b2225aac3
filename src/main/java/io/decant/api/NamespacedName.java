package io.decant.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** Names an object whose kind the field implies. */
public record NamespacedName(
    @JsonPropertyDescription("The object's namespace.") @Required String namespace,
    @JsonPropertyDescription("The object's name.") @Required @Size(min = 1) String name)
    implements Open {

  /** An empty namespace means that of the object which holds this name. */
  public Key from(String ownNamespace) {
    return new Key(Meta.text(namespace).orElse(ownNamespace), name.strip());
  }
}
