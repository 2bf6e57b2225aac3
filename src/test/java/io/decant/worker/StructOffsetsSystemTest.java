package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Host;
import io.decant.worker.os.Memory;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has a C compiler compare the worker's offsets and sizes with the headers of its libraries. */
class StructOffsetsSystemTest {
  private final StringBuilder program =
      new StringBuilder(
          """
          #include <stddef.h>
          #include <sys/statvfs.h>
          #include <bzlib.h>
          #include <isa-l/igzip_lib.h>
          #include <lzma.h>
          #include <openssl/md5.h>
          #include <openssl/sha.h>
          #include <zstd.h>
          """);

  @Test
  void theHeadersAgree(@TempDir Path folder) throws Exception {
    String stream = "NEXT_IN=next_in AVAIL_IN=avail_in NEXT_OUT=next_out AVAIL_OUT=avail_out";
    offsets("unwrap.Bzip2Decoder", "bz_stream", stream);
    offsets(
        "os.Directory",
        "struct statvfs",
        "BLOCK_SIZE=f_frsize AVAILABLE_BLOCKS=f_bavail INODES=f_files AVAILABLE_INODES=f_favail");
    offsets("unwrap.Lzma", "lzma_stream", stream);
    offsets(
        "unwrap.XzDecoder",
        "lzma_mt",
        "THREADS=threads MEMORY_FOR_THREADS=memlimit_threading MEMORY_LIMIT=memlimit_stop");
    offsets(
        "unwrap.XzBlockDecoder",
        "lzma_stream_flags",
        "FLAGS_INDEX_SIZE=backward_size FLAGS_CHECK=check");
    offsets(
        "unwrap.XzBlockDecoder",
        "lzma_block",
        "HEADER_SIZE=header_size CHECK=check UNCOMPRESSED_SIZE=uncompressed_size FILTERS=filters");
    offsets("unwrap.ZstdDecoder", "ZSTD_inBuffer", "SIZE=size POSITION=pos");
    offsets("unwrap.ZstdDecoder", "ZSTD_outBuffer", "SIZE=size POSITION=pos");
    offsets("unwrap.GzipDecoder", "struct inflate_state", stream);
    offsets(
        "unwrap.GzipDecoder",
        "struct inflate_state",
        """
        TOTAL_OUT=total_out BITS=read_in BIT_COUNT=read_in_length BLOCK_STATE=block_state
        DICTIONARY_LENGTH=dict_length CRC_FLAG=crc_flag WINDOW_BITS=hist_bits
        STORED_LEFT=type0_block_len OVERFLOW_LENGTHS=write_overflow_len HEADER_READ=wrapper_flag
        HELD_INPUT_LENGTH=tmp_in_size WINDOW_LENGTH=tmp_out_valid WINDOW_GIVEN=tmp_out_processed
        HELD_INPUT=tmp_in_buffer WINDOW=tmp_out_buffer
        """);

    require("sizeof(ZSTD_inBuffer) == " + constant("unwrap.ZstdDecoder", "OUT"));
    require("sizeof(struct inflate_state) <= " + constant("unwrap.GzipDecoder", "STATE_BYTES"));
    for (String struct :
        List.of(
            "bz_stream",
            "lzma_stream",
            "lzma_mt",
            "lzma_block",
            "lzma_stream_flags",
            "lzma_filter[LZMA_FILTERS_MAX + 1]")) {
      require("sizeof(" + struct + ") <= " + Memory.STRUCT_BYTES);
    }
    Map<String, String> contexts =
        Map.of("md5", "MD5_CTX", "sha1", "SHA_CTX", "sha256", "SHA256_CTX", "sha512", "SHA512_CTX");
    for (var shape : ((Map<?, ?>) constant("io.Digest", "SHAPES")).entrySet()) {
      String context = contexts.get(shape.getKey().toString());
      require(
          "offsetof(%s, num) == %s"
              .formatted(
                  context,
                  field(shape.getValue().getClass(), "countOffset").get(shape.getValue())));
      require("sizeof(%s) <= %s".formatted(context, constant("io.Digest", "STATE_BYTES")));
    }

    Files.writeString(folder.resolve("offsets.c"), program);
    assertThat(Host.run(folder, "cc -fsyntax-only offsets.c 2>&1 || true")).isEmpty();
  }

  private void offsets(String type, String struct, String pairs)
      throws ReflectiveOperationException {
    for (String pair : pairs.strip().split("\\s+", -1)) {
      String[] names = pair.split("=", 2);
      require("offsetof(%s, %s) == %s".formatted(struct, names[1], constant(type, names[0])));
    }
  }

  private void require(String condition) {
    program.append("_Static_assert(%s, \"%1$s\");%n".formatted(condition));
  }

  private static Object constant(String type, String name) throws ReflectiveOperationException {
    return field(Class.forName("io.decant.worker." + type), name).get(null);
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
