package io.decant.web.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookCallTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | ann | kubectl | 'annotations': {'decant.io/grant': 'void'}
          true  | ann | kubectl | 'annotations': {'kubectl.kubernetes.io/last-applied-configuration': '{}'}
          true  | system:serviceaccount:flux:flux | flux | 'managedFields': []
          false | ann | kubectl | 'labels': {'team': 'blue'}
          false | ann | kubectl | 'finalizers': ['a']
          false | ann | `` | 'managedFields': []
          false | system:serviceaccount:kube-system:migrator | migrator | 'managedFields': []
          """)
  void onlyAClientsUnchangedWriteIsAReapplication(
      boolean expected, String user, String manager, String metadata) throws IOException {
    String body =
        """
        {'request': {'uid': '1', 'userInfo': {'username': '%s'}, 'options': {'fieldManager': '%s'},
         'oldObject': {'metadata': {'annotations': {'decant.io/grant': 'void'}}}, 'object': {'metadata': {%s}}}}
        """
            .formatted(user, manager, metadata)
            .replace('\'', '"');

    assertThat(new WebhookCall(new ByteArrayInputStream(body.getBytes(UTF_8))).isReapplication())
        .isEqualTo(expected);
  }
}
