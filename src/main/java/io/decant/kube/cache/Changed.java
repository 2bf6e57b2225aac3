package io.decant.kube.cache;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.inject.Qualifier;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Qualifies the event for an object that was added, changed, deleted or resynced. The object is the
 * cache's own and the thread is the informer's, so an observer only queues a key.
 */
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Changed {
  /** The qualifier as a value, for firing. */
  final class Literal extends AnnotationLiteral<Changed> implements Changed {
    private static final long serialVersionUID = 1;
  }
}
