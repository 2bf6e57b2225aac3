package io.decant.upload;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/** AES-GCM with TLS's parameters. Any others are refused, and so go to the JDK's own cipher. */
final class GcmCipher extends CipherSpi {
  private static final int TAG = OpenSslGcm.TAG_BYTES;

  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private boolean encrypt;
  private @Nullable OpenSslGcm gcm;
  private byte[] nonce = {};

  @Override
  protected void engineInit(
      int mode, Key secret, AlgorithmParameterSpec parameters, SecureRandom random)
      throws InvalidKeyException, InvalidAlgorithmParameterException {
    if ((mode != Cipher.ENCRYPT_MODE && mode != Cipher.DECRYPT_MODE)
        || !(parameters instanceof GCMParameterSpec spec)
        || spec.getTLen() != TAG * Byte.SIZE
        || spec.getIV().length != OpenSslGcm.NONCE_BYTES) {
      throw new InvalidAlgorithmParameterException("only a 96-bit nonce and a 128-bit tag");
    }
    byte[] encoded = secret.getEncoded();
    if (encoded == null || (encoded.length != 16 && encoded.length != 32)) {
      throw new InvalidKeyException("only 128 or 256 bits");
    }
    encrypt = mode == Cipher.ENCRYPT_MODE;
    if (gcm == null || !gcm.hasKey(encoded)) {
      gcm = new OpenSslGcm(encoded);
    }
    nonce = spec.getIV();
    header.reset();
    pending.reset();
  }

  @Override
  protected void engineInit(int mode, Key secret, SecureRandom random) throws InvalidKeyException {
    throw new InvalidKeyException("a GCMParameterSpec is needed");
  }

  @Override
  protected void engineInit(
      int mode, Key secret, AlgorithmParameters parameters, SecureRandom random)
      throws InvalidAlgorithmParameterException {
    throw new InvalidAlgorithmParameterException("a GCMParameterSpec is needed");
  }

  @Override
  protected void engineUpdateAAD(byte[] bytes, int offset, int length) {
    header.write(bytes, offset, length);
  }

  @Override
  protected byte[] engineUpdate(byte[] input, int offset, int length) {
    pending.write(input, offset, length);
    return new byte[0];
  }

  @Override
  protected int engineUpdate(byte[] input, int offset, int length, byte[] output, int at) {
    return engineUpdate(input, offset, length).length;
  }

  @Override
  protected int engineDoFinal(ByteBuffer input, ByteBuffer output)
      throws ShortBufferException, AEADBadTagException {
    int size = engineGetOutputSize(input.remaining());
    if (output.remaining() < size) {
      throw new ShortBufferException();
    }
    MemorySegment whole = MemorySegment.ofBuffer(input);
    if (pending.size() > 0) {
      pending.writeBytes(whole.toArray(ValueLayout.JAVA_BYTE));
      whole = MemorySegment.ofArray(pending.toByteArray());
    }
    MemorySegment result = MemorySegment.ofBuffer(output).asSlice(0, size);
    input.position(input.limit());
    finish(whole, result);
    output.position(output.position() + size);
    return size;
  }

  private void finish(MemorySegment input, MemorySegment output) throws AEADBadTagException {
    if (gcm == null || nonce.length == 0) {
      throw new IllegalStateException("a nonce serves one message");
    }
    byte[] once = nonce;
    nonce = new byte[0];
    if (!encrypt && input.byteSize() < TAG) {
      throw new AEADBadTagException("the message is shorter than a tag");
    }
    MemorySegment text = output.asSlice(0, encrypt ? input.byteSize() : output.byteSize());
    byte[] tag =
        encrypt ? new byte[TAG] : input.asSlice(text.byteSize()).toArray(ValueLayout.JAVA_BYTE);
    // OpenSSL allows no overlap but an exact one.
    text.copyFrom(input.asSlice(0, text.byteSize()));
    if (!gcm.apply(encrypt, once, header.toByteArray(), text, tag)) {
      text.fill((byte) 0);
      throw new AEADBadTagException("Tag mismatch");
    }
    if (encrypt) {
      output.asSlice(text.byteSize()).copyFrom(MemorySegment.ofArray(tag));
    }
  }

  @Override
  protected int engineDoFinal(
      byte @Nullable [] input, int offset, int length, byte[] output, int at)
      throws ShortBufferException, AEADBadTagException {
    return engineDoFinal(
        input == null ? ByteBuffer.allocate(0) : ByteBuffer.wrap(input, offset, length),
        ByteBuffer.wrap(output).position(at));
  }

  @Override
  protected byte[] engineDoFinal(byte @Nullable [] input, int offset, int length)
      throws AEADBadTagException {
    var output = new byte[engineGetOutputSize(length)];
    try {
      engineDoFinal(input, offset, length, output, 0);
    } catch (ShortBufferException impossible) {
      throw new AssertionError(impossible);
    }
    return output;
  }

  @Override
  protected int engineGetOutputSize(int length) {
    return Math.max(0, pending.size() + length + (encrypt ? TAG : -TAG));
  }

  @Override
  protected int engineGetKeySize(Key secret) {
    return secret.getEncoded().length * Byte.SIZE;
  }

  @Override
  protected int engineGetBlockSize() {
    return 16;
  }

  @Override
  protected byte[] engineGetIV() {
    return nonce.clone();
  }

  @Override
  protected @Nullable AlgorithmParameters engineGetParameters() {
    return null;
  }

  @Override
  protected void engineSetMode(String mode) throws NoSuchAlgorithmException {
    throw new NoSuchAlgorithmException(mode);
  }

  @Override
  protected void engineSetPadding(String padding) throws NoSuchPaddingException {
    throw new NoSuchPaddingException(padding);
  }
}
