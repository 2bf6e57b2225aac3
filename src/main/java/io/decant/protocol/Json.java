package io.decant.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * Binds records to JSON. Unknown fields and the letter case of names are ignored. An absent field
 * is null if it is {@code @Nullable}, empty if it is a list or a map, false if it is a boolean, and
 * otherwise an error.
 */
public final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new AbsentFields())
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
          .changeDefaultPropertyInclusion(
              rule -> rule.withValueInclusion(JsonInclude.Include.NON_NULL))
          .build();

  private Json() {}

  /** One line of JSON. */
  public static String write(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  /** Throws {@link IllegalArgumentException}, which never quotes the text, if it does not fit. */
  public static <T> T read(String text, Class<T> type) {
    String problem = "not a valid " + type.getSimpleName();
    try {
      T value = MAPPER.readValue(text, type);
      if (value != null) {
        return value;
      }
    } catch (JacksonException quotesTheText) {
      List<JacksonException.Reference> path = quotesTheText.getPath();
      if (!path.isEmpty()) {
        problem = path.getFirst().getPropertyName() + " is missing or invalid";
      }
    }
    throw new IllegalArgumentException(problem);
  }

  /** Jackson does not know JSpecify's annotations. */
  private static final class AbsentFields extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;
    private static final Set<Class<?>> MAY_BE_EMPTY = Set.of(List.class, Map.class, boolean.class);

    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated member) {
      if (!(member instanceof AnnotatedParameter parameter)) {
        return JsonSetter.Value.empty();
      }
      RecordComponent field =
          parameter.getDeclaringClass().getRecordComponents()[parameter.getIndex()];
      Nulls absent = MAY_BE_EMPTY.contains(field.getType()) ? Nulls.AS_EMPTY : Nulls.FAIL;
      boolean nullable = field.getAnnotatedType().isAnnotationPresent(Nullable.class);
      return JsonSetter.Value.construct(nullable ? Nulls.SET : absent, Nulls.FAIL);
    }
  }
}
