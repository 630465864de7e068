/**
 * Runs the JDK's keytool once for each argument, which is a command line, since a JVM for each would be slow.
 * A word -DNAME=VALUE sets that property for its line.
 */
public class Keytool {
  public static void main(String[] lines) throws Exception {
    var keytool = Class.forName("sun.security.tools.keytool.Main").getMethod("main", String[].class);
    for (String line : lines) {
      var before = (java.util.Properties) System.getProperties().clone();
      var words = new java.util.ArrayList<String>();
      for (String word : line.split(" ")) {
        if (word.startsWith("-D")) System.setProperty(word.substring(2, word.indexOf('=')), word.substring(word.indexOf('=') + 1));
        else words.add(word);
      }
      keytool.invoke(null, (Object) words.toArray(new String[0]));
      System.setProperties(before);
    }
  }
}
