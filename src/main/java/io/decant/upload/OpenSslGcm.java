package io.decant.upload;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.security.MessageDigest;
import java.security.ProviderException;

/**
 * OpenSSL's AES-GCM under one key, for one short message at a time. A connection keeps its
 * instance, so that the key is prepared once and not for each TLS record.
 */
final class OpenSslGcm {
  static final int NONCE_BYTES = 12;
  static final int TAG_BYTES = 16;
  private static final int GET_TAG = 0x10;
  private static final int SET_TAG = 0x11;

  private static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup("libcrypto.so.3", Arena.global());
  private static final MethodHandle NEW =
      link("EVP_CIPHER_CTX_new", FunctionDescriptor.of(ADDRESS));
  private static final MethodHandle FREE =
      link("EVP_CIPHER_CTX_free", FunctionDescriptor.ofVoid(ADDRESS));
  private static final MethodHandle AES_128 =
      link("EVP_aes_128_gcm", FunctionDescriptor.of(ADDRESS));
  private static final MethodHandle AES_256 =
      link("EVP_aes_256_gcm", FunctionDescriptor.of(ADDRESS));
  private static final MethodHandle INIT =
      link(
          "EVP_CipherInit_ex",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS, JAVA_INT));
  private static final MethodHandle UPDATE =
      link(
          "EVP_CipherUpdate",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS, JAVA_INT));
  private static final MethodHandle FINAL =
      link("EVP_CipherFinal_ex", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS));
  private static final MethodHandle CONTROL =
      link(
          "EVP_CIPHER_CTX_ctrl",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, ADDRESS));

  private final byte[] key;
  private final MemorySegment context;
  private final MemorySegment written = MemorySegment.ofArray(new int[1]);

  /** The key has 16 or 32 bytes. */
  OpenSslGcm(byte[] key) {
    this.key = key;
    try {
      var allocated = (MemorySegment) NEW.invokeExact();
      require(allocated.address() == 0 ? 0 : 1);
      context = allocated.reinterpret(Arena.ofAuto(), OpenSslGcm::free);
      var cipher =
          key.length == 16
              ? (MemorySegment) AES_128.invokeExact()
              : (MemorySegment) AES_256.invokeExact();
      require((int) INIT.invokeExact(context, cipher, NULL, MemorySegment.ofArray(key), NULL, 1));
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  boolean hasKey(byte[] other) {
    return MessageDigest.isEqual(key, other);
  }

  /**
   * Encrypts the text in place and writes the tag, or decrypts it in place and says whether the tag
   * holds.
   */
  boolean apply(boolean encrypt, byte[] nonce, byte[] header, MemorySegment text, byte[] tag) {
    try {
      require(
          (int)
              INIT.invokeExact(
                  context, NULL, NULL, NULL, MemorySegment.ofArray(nonce), encrypt ? 1 : 0));
      require(
          (int)
              UPDATE.invokeExact(
                  context, NULL, written, MemorySegment.ofArray(header), header.length));
      require((int) UPDATE.invokeExact(context, text, written, text, (int) text.byteSize()));
      if (!encrypt) {
        require((int) CONTROL.invokeExact(context, SET_TAG, TAG_BYTES, MemorySegment.ofArray(tag)));
        return (int) FINAL.invokeExact(context, text, written) == 1;
      }
      require((int) FINAL.invokeExact(context, text, written));
      require((int) CONTROL.invokeExact(context, GET_TAG, TAG_BYTES, MemorySegment.ofArray(tag)));
      return true;
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static void free(MemorySegment context) {
    try {
      FREE.invokeExact(context);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException fault ? fault : new ProviderException(thrown);
  }

  private static void require(int result) {
    if (result != 1) {
      throw new ProviderException("OpenSSL refused an AES-GCM operation");
    }
  }

  /** A TLS record takes microseconds, so the call may work on the heap itself. */
  private static MethodHandle link(String name, FunctionDescriptor signature) {
    return Linker.nativeLinker()
        .downcallHandle(LIBRARY.findOrThrow(name), signature, Linker.Option.critical(true));
  }
}
