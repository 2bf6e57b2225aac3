package io.decant.kube.cache;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Objects;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads a custom resource that does not fit its type as a marked husk. The client would otherwise
 * fail the whole list or watch, and with it every other object of the kind. It also trims what a
 * watch delivers, and notes the fields that a type does not know.
 */
public final class LenientSerialization extends KubernetesSerialization {
  private final CacheTrimmer trimmer;

  public LenientSerialization(CacheTrimmer trimmer) {
    this.trimmer = trimmer;
  }

  @Override
  public <T> T unmarshal(String json, Class<T> type) {
    return super.unmarshal(type == WatchEvent.class ? trimmer.watchEvent(json) : json, type);
  }

  @Override
  protected ObjectMapper configureMapper(ObjectMapper mapper) {
    var husks = new SimpleModule("husks").setDeserializerModifier(new CustomResources());
    return super.configureMapper(mapper).rebuild().addModule(husks).build();
  }

  private static final class CustomResources extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> strict) {
      return CustomResource.class.isAssignableFrom(type.getBeanClass())
          ? new OrHusk(strict)
          : strict;
    }
  }

  private static final class OrHusk extends DelegatingDeserializer {
    OrHusk(ValueDeserializer<?> strict) {
      super(strict);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> strict) {
      return new OrHusk(strict);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      ObjectNode tree = (ObjectNode) context.readTree(parser);
      try {
        var resource = (CustomResource<?, ?>) read(tree, context);
        noteUnknownFields(tree, resource);
        if ((resource instanceof Cdi || resource instanceof CdiConfig) && tree.hasNonNull("spec")) {
          resource
              .getMetadata()
              .setAdditionalProperty(CacheNotes.WHOLE_SPEC, tree.get("spec").toString());
        }
        return resource;
      } catch (JacksonException misfit) {
        String field =
            misfit.getPath().stream()
                .map(JacksonException.Reference::getPropertyName)
                .filter(Objects::nonNull)
                .collect(Collectors.joining("."));
        tree.withObjectProperty("metadata")
            .put(
                CacheNotes.UNREADABLE,
                (field.isEmpty() ? "spec" : field)
                    + " has the wrong type or is out of range: correct it");
        return husk(tree, context);
      }
    }

    private static void noteUnknownFields(ObjectNode tree, CustomResource<?, ?> resource) {
      if (resource.getGroup().equals(Cdi.GROUP)
          && resource instanceof Namespaced
          && resource.getSpec() != null) {
        JsonNode read =
            Serialization.SERIALIZATION.convertValue(resource.getSpec(), JsonNode.class);
        Meta.text(Misspellings.inBrief(Misspellings.unknownFields("spec", tree.path("spec"), read)))
            .ifPresent(
                names ->
                    resource.getMetadata().setAdditionalProperty(CacheNotes.UNKNOWN_FIELDS, names));
      }
    }

    /**
     * Keeps the status if it can, so that a condition already written there is not written again.
     */
    private Object husk(ObjectNode tree, DeserializationContext context) {
      try {
        return read(tree.retain("apiVersion", "kind", "metadata", "status"), context);
      } catch (JacksonException inTheStatus) {
        return read(tree.retain("apiVersion", "kind", "metadata"), context);
      }
    }

    private Object read(ObjectNode tree, DeserializationContext context) {
      try (JsonParser tokens = tree.traverse(context)) {
        tokens.nextToken();
        return _delegatee.deserialize(tokens, context);
      }
    }
  }
}
