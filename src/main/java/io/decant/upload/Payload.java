package io.decant.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Report;
import io.decant.protocol.UploadWire.Part;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.commons.fileupload.FileItemIterator;
import org.apache.commons.fileupload.FileItemStream;
import org.apache.commons.fileupload.FileUpload;
import org.apache.commons.fileupload.FileUploadException;
import org.apache.commons.fileupload.RequestContext;
import org.jspecify.annotations.Nullable;

/** What a client sends in one request: a file, or a part of one. */
public record Payload(InputStream bytes, Part part) {
  private static final String FIELD = "file";

  /**
   * The field {@code file} of a form, read as it arrives: a servlet's own parts go to disk first.
   */
  public static Payload form(
      InputStream body, long length, @Nullable String contentType, @Nullable String checksum) {
    try {
      FileItemIterator fields =
          new FileUpload()
              .getItemIterator(new Form(body, Objects.requireNonNullElse(contentType, "")));
      while (fields.hasNext()) {
        FileItemStream field = fields.next();
        if (FIELD.equals(field.getFieldName())) {
          return new Payload(field.openStream(), new Part("", 0, Report.UNKNOWN, length, checksum));
        }
      }
      throw new Refused(400, "The form has no field named " + FIELD + ".");
    } catch (FileUploadException | IOException malformed) {
      throw new Refused(400, "The body is not multipart/form-data: " + malformed.getMessage());
    }
  }

  private record Form(InputStream body, String contentType) implements RequestContext {
    @Override
    public String getCharacterEncoding() {
      return UTF_8.name();
    }

    @Override
    public String getContentType() {
      return contentType;
    }

    @Override
    @SuppressWarnings("deprecation")
    public int getContentLength() {
      return -1;
    }

    @Override
    public InputStream getInputStream() {
      return body;
    }
  }
}
