package io.decant.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** Names an object of any kind. */
public record TypedName(
    @JsonPropertyDescription("The object's API group; empty for a claim.")
        @Nullable String apiGroup,
    @JsonPropertyDescription("The object's kind.") @Required String kind,
    @JsonPropertyDescription("The object's name.") @Required String name,
    @JsonPropertyDescription("The object's namespace, where the field allows another.")
        @Nullable String namespace)
    implements Open {}
