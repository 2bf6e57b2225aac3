package io.decant.web.upload;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * The proxy's port faces the world, so it serves uploads and nothing else. No other port takes
 * them.
 */
@WebFilter(urlPatterns = "/*", asyncSupported = true)
public class ProxyPortFilter extends HttpFilter {
  private static final long serialVersionUID = 1;

  private final int proxyPort = ConfigProvider.getConfig().getValue("upload.port", Integer.class);

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    boolean upload = request.getServletPath().matches("/v1(alpha|beta)1");
    if (upload == (request.getLocalPort() == proxyPort)) {
      chain.doFilter(request, response);
    } else {
      response.setStatus(404);
    }
  }
}
