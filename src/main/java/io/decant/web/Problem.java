package io.decant.web;

import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;

/** An error as RFC 9457 describes it. */
public record Problem(String title, int status, String detail) {
  static final String MEDIA_TYPE = "application/problem+json";

  public static WebApplicationException of(Response.Status status, String detail) {
    return new WebApplicationException(detail, fill(Response.status(status), status, detail));
  }

  public static WebApplicationException badRequest(String detail) {
    return of(Response.Status.BAD_REQUEST, detail);
  }

  static Response fill(
      Response.ResponseBuilder response, Response.StatusType status, String detail) {
    return response
        .type(MEDIA_TYPE)
        .entity(new Problem(status.getReasonPhrase(), status.getStatusCode(), detail))
        .build();
  }
}
