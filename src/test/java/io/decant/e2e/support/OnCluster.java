package io.decant.e2e.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a {@code *ClusterTest}. Each {@link Sandbox} or {@link FileServer} parameter of its
 * constructor or methods is made afresh and closed after the test. A failure prints the state of
 * the sandboxes. Tests run concurrently, unless their class is {@code @Isolated}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(ClusterExtension.class)
public @interface OnCluster {}
