package io.decant.e2e.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** What {@link OnCluster} does. */
final class ClusterExtension implements ParameterResolver, AfterTestExecutionCallback {

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Sandbox.class || type == FileServer.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    AutoCloseable fixture =
        parameter.getParameter().getType() == Sandbox.class ? new Sandbox() : new FileServer();
    fixtures(context).all().add(fixture);
    return fixture;
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    if (context.getExecutionException().isEmpty()) {
      return;
    }
    for (AutoCloseable fixture : fixtures(context).all()) {
      if (fixture instanceof Sandbox sandbox) {
        System.err.println(
            "---- " + context.getDisplayName() + " failed\n" + Diagnosis.of(sandbox));
      }
    }
  }

  private static Fixtures fixtures(ExtensionContext context) {
    return context
        .getStore(ExtensionContext.Namespace.create(context.getUniqueId()))
        .computeIfAbsent(
            Fixtures.class, _ -> new Fixtures(new CopyOnWriteArrayList<>()), Fixtures.class);
  }

  /** JUnit closes this when the test ends. */
  private record Fixtures(List<AutoCloseable> all) implements AutoCloseable {
    @Override
    public void close() throws Exception {
      for (AutoCloseable fixture : all) {
        fixture.close();
      }
    }
  }
}
