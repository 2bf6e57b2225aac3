package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The headers and login that the user gave for an HTTP source. All count as credentials, since an
 * ordinary extra header often holds a token too.
 */
record Headers(ImageSource source) implements Credentials {
  private static final Pattern LINE =
      Pattern.compile("([\\w!#$%&'*+.^`|~-]+)[ \\t]*:[ \\t]*([^\\r\\n\\x00]*)");

  @Override
  public Map<String, String> headers(URL url) throws IOException {
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < source.headers().size(); i++) {
      add(headers, source.headers().get(i), "extra header " + (i + 1));
    }
    for (String directory : source.headerDirs()) {
      for (Path file : new Mounted(directory).files()) {
        add(headers, Mounted.text(file), "the secret header in key " + file.getFileName());
      }
    }
    String userInfo = Urls.parse(source.url()).getUserInfo();
    if (source.credentialsDir() != null) {
      headers.put("Authorization", Credentials.basic(new Mounted(source.credentialsDir())));
    } else if (userInfo != null) {
      headers.put("Authorization", Credentials.basic(userInfo));
    }
    return headers;
  }

  private static void add(Map<String, String> headers, String line, String shownAs) throws Failure {
    Matcher header = LINE.matcher(line.strip());
    if (!header.matches()) {
      throw Failure.permanent("InvalidSource", shownAs + " is not one line of 'Name: value'");
    }
    String separator = header.group(1).equalsIgnoreCase("Cookie") ? "; " : ", ";
    headers.merge(header.group(1), header.group(2), (first, next) -> first + separator + next);
  }
}
