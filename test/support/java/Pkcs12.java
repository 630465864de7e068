import java.io.*;
import java.nio.file.*;
import java.security.*;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;

/** Usage: PASSPHRASE NAME... Packs NAME.pem into NAME.p12, with the key NAME.der or else as a trust store. */
public class Pkcs12 {
  public static void main(String[] args) throws Exception {
    char[] passphrase = args[0].toCharArray();
    for (int i = 1; i < args.length; i++) {
      byte[] pem = Files.readAllBytes(Path.of(args[i] + ".pem"));
      Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      Path keyFile = Path.of(args[i] + ".der");
      if (Files.exists(keyFile)) {
        Key key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(Files.readAllBytes(keyFile)));
        store.setKeyEntry("key", key, passphrase, new Certificate[] {certificate});
      } else {
        store.setCertificateEntry("authority", certificate);
      }
      try (OutputStream out = Files.newOutputStream(Path.of(args[i] + ".p12"))) {
        store.store(out, passphrase);
      }
    }
  }
}
