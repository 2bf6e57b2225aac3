package io.decant.web;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Serves the resources of this package; the server itself serves {@code /health}. */
@ApplicationPath("/api")
public class WebApplication extends Application {}
