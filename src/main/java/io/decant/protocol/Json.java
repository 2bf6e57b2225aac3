package io.decant.protocol;

import java.io.StringWriter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Binds records to JSON on Jackson's streaming layer. Jackson's own binder would double the time
 * that a worker takes to start.
 *
 * <p>Unknown fields are ignored. An absent field is null if it is {@code @Nullable}, empty if it is
 * a list or a map, false if it is a boolean, and otherwise an error.
 */
public final class Json {
  private static final JsonFactory FACTORY = new JsonFactory();

  private Json() {}

  /** One line of JSON. */
  public static String write(Object value) {
    var text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      write(value, out);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot write a " + value.getClass(), e);
    }
    return text.toString();
  }

  /** Throws {@link IllegalArgumentException}, which never quotes the text, if it does not fit. */
  public static <T extends Record> T read(String text, Class<T> type) {
    return bind(parse(text), type);
  }

  static <T> T bind(@Nullable Object tree, Class<T> type) {
    try {
      return type.cast(bind(tree, type, type.getSimpleName()));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("not a valid " + type.getSimpleName(), e);
    }
  }

  static @Nullable Object parse(String text) {
    try (JsonParser in = FACTORY.createParser(ObjectReadContext.empty(), text)) {
      in.nextToken();
      return parse(in);
    } catch (JacksonException quotesTheText) {
      throw new IllegalArgumentException("not valid JSON");
    }
  }

  private static @Nullable Object parse(JsonParser in) {
    JsonToken token = in.currentToken();
    if (token == JsonToken.START_OBJECT) {
      var fields = new LinkedHashMap<String, @Nullable Object>();
      for (String name = in.nextName(); name != null; name = in.nextName()) {
        in.nextToken();
        fields.put(name, parse(in));
      }
      return fields;
    }
    if (token == JsonToken.START_ARRAY) {
      var items = new ArrayList<@Nullable Object>();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        items.add(parse(in));
      }
      return items;
    }
    if (token == null || token == JsonToken.VALUE_NULL) {
      return null;
    }
    if (token.isBoolean()) {
      return in.getBooleanValue();
    }
    return token.isNumeric() ? in.getNumberValue() : in.getString();
  }

  private static Object bind(@Nullable Object tree, Type type, String field)
      throws ReflectiveOperationException {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return generic.getRawType().equals(List.class)
          ? bindList(tree, arguments[0], field)
          : bindMap(tree, arguments[1], field);
    }
    Class<?> target = (Class<?>) type;
    return switch (tree) {
      case Map<?, ?> fields when target.isRecord() -> bindRecord(fields, target);
      case String text when target.isEnum() -> target.getField(text).get(null);
      case String text when target == String.class -> text;
      case Number number when target == long.class -> number.longValue();
      case Number number when target == int.class -> number.intValue();
      case Number number when target == double.class -> number.doubleValue();
      case Boolean truth when target == boolean.class -> truth;
      case null -> {
        if (target != boolean.class) {
          throw misfit(field);
        }
        yield false;
      }
      default -> throw misfit(field);
    };
  }

  private static Object bindRecord(Map<?, ?> fields, Class<?> type)
      throws ReflectiveOperationException {
    RecordComponent[] parts = type.getRecordComponents();
    var types = new Class<?>[parts.length];
    var values = new @Nullable Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      types[i] = parts[i].getType();
      Object value = field(fields, parts[i].getName());
      if (value != null || !parts[i].getAnnotatedType().isAnnotationPresent(Nullable.class)) {
        values[i] = bind(value, parts[i].getGenericType(), parts[i].getName());
      }
    }
    var constructor = type.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    return constructor.newInstance(values);
  }

  /**
   * Other people's documents spell {@code clientEmail} as {@code client_email}, or with capitals.
   */
  private static @Nullable Object field(Map<?, ?> fields, String name) {
    if (fields.containsKey(name)) {
      return fields.get(name);
    }
    for (var entry : fields.entrySet()) {
      if (String.valueOf(entry.getKey()).replace("_", "").equalsIgnoreCase(name)) {
        return entry.getValue();
      }
    }
    return null;
  }

  private static List<Object> bindList(@Nullable Object tree, Type item, String field)
      throws ReflectiveOperationException {
    var bound = new ArrayList<Object>();
    if (tree instanceof List<?> items) {
      for (Object each : items) {
        bound.add(bind(each, item, field));
      }
    } else if (tree != null) {
      throw misfit(field);
    }
    return List.copyOf(bound);
  }

  private static Map<String, Object> bindMap(@Nullable Object tree, Type value, String field)
      throws ReflectiveOperationException {
    var bound = new LinkedHashMap<String, Object>();
    if (tree instanceof Map<?, ?> entries) {
      for (var entry : entries.entrySet()) {
        bound.put(String.valueOf(entry.getKey()), bind(entry.getValue(), value, field));
      }
    } else if (tree != null) {
      throw misfit(field);
    }
    return Map.copyOf(bound);
  }

  private static IllegalArgumentException misfit(String field) {
    return new IllegalArgumentException(field + " is missing or has the wrong type");
  }

  private static void write(Object value, JsonGenerator out) throws ReflectiveOperationException {
    switch (value) {
      case Record _ -> {
        out.writeStartObject();
        for (RecordComponent part : value.getClass().getRecordComponents()) {
          var accessor = part.getAccessor();
          accessor.setAccessible(true);
          writeField(part.getName(), accessor.invoke(value), out);
        }
        out.writeEndObject();
      }
      case Map<?, ?> entries -> {
        out.writeStartObject();
        for (var entry : entries.entrySet()) {
          writeField(String.valueOf(entry.getKey()), entry.getValue(), out);
        }
        out.writeEndObject();
      }
      case List<?> items -> {
        out.writeStartArray();
        for (Object item : items) {
          write(item, out);
        }
        out.writeEndArray();
      }
      case Number _, Boolean _ -> out.writeRawValue(value.toString());
      default -> out.writeString(value.toString());
    }
  }

  private static void writeField(String name, @Nullable Object value, JsonGenerator out)
      throws ReflectiveOperationException {
    if (value != null) {
      out.writeName(name);
      write(value, out);
    }
  }
}
