package io.decant.worker.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.decant.worker.status.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A C function whose arguments and result are integers or pointers.
 *
 * <p>Linking a signature costs tens of milliseconds of start-up, so all functions share one. On
 * x86-64 and AArch64 Linux that is sound: the caller passes and removes surplus arguments, and a
 * narrower integer is the low part of its register.
 */
public final class Native {
  private static final int MAX_ARGUMENTS = 7;
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_LONG),
              Linker.Option.captureCallState("errno"));
  private static final ThreadLocal<MemorySegment> ERRNO =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

  private final MemorySegment function;

  private Native(MemorySegment function) {
    this.function = function;
  }

  /** A loaded shared library. */
  public record Library(SymbolLookup symbols) {
    public static final Library C = new Library(Linker.nativeLinker().defaultLookup());

    public static Library load(String soname) throws Failure {
      try {
        return new Library(SymbolLookup.libraryLookup(soname, Arena.global()));
      } catch (IllegalArgumentException missing) {
        throw Failure.permanent("MissingLibrary", "the library " + soname + " is not installed");
      }
    }

    public Native function(String name) {
      return new Native(symbols.findOrThrow(name));
    }
  }

  /** For a function that returns a pointer, a size or a long. */
  public long call(long... arguments) {
    long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try {
      return (long)
          CALL.invokeExact(function, ERRNO.get(), a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** For a function that returns an int. */
  public int callInt(long... arguments) {
    return (int) call(arguments);
  }

  /** For a function that returns a string which it keeps. */
  public String callText(long... arguments) {
    long text = call(arguments);
    return text == 0
        ? "unknown error"
        : MemorySegment.ofAddress(text).reinterpret(1 << 20).getString(0, StandardCharsets.UTF_8);
  }

  /** The {@code errno} that this thread's last call left. */
  public static int errno() {
    return ERRNO.get().get(JAVA_INT, 0);
  }
}
