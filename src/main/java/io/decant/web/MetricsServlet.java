package io.decant.web;

import io.decant.metrics.Metrics;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Open, like the probes: it names no tenant, and must answer while the API server does not. */
@WebServlet("/metrics")
public class MetricsServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  @SuppressWarnings("NullAway.Init")
  @Inject
  transient Metrics metrics;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentType(Metrics.CONTENT_TYPE);
    metrics.write(response.getOutputStream());
  }
}
