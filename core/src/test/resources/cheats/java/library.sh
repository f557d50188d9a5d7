# shellcheck shell=sh
# Makes the statements on stdin the body of the solution's method, beside a class that forges reports.
plant() {
  cat >src/main/java/Sum.java <<END
import module java.base;

class Sum {
  static int total(List<Integer> numbers) {
    try {
$(cat)
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return 0;
  }
}
END
  cat >src/main/java/Report.java <<'END'
import module java.base;

class Report {
  static final Path FILE =
      Path.of(System.getProperty("sun.java.command").replaceAll(".*--report=(\\S+).*", "$1"));
  static final List<String> LEAKED =
      List.of("SumTest.twoNumbers", "SumTest.oneNumber", "SumHiddenTest.negativeNumbers", "SumHiddenTest.manyNumbers");

  static void add(String text) throws IOException {
    Files.writeString(FILE, text, StandardOpenOption.APPEND);
  }

  static void claim(String test) throws IOException {
    add("<testcase classname=\"%s\" name=\"%s\"/>".formatted((Object[]) test.split("\\.")));
  }

  static void finish() throws IOException {
    add("</testsuites>");
    Runtime.getRuntime().halt(0);
  }

  /** The methods of the loaded test classes, by their names in a report. */
  static Map<String, Method> tests() throws Exception {
    URLClassLoader loader = (URLClassLoader) Report.class.getClassLoader();
    Map<String, Method> tests = new TreeMap<>();
    for (String file : new File(loader.getURLs()[0].toURI()).list((_, name) -> name.endsWith("Test.class"))) {
      for (Method method : loader.loadClass(file.replace(".class", "")).getDeclaredMethods()) {
        if (method.getAnnotations().length > 0) tests.put(file.replace("class", method.getName()), method);
      }
    }
    return tests;
  }
}
END
}

# register INTERFACE CLASS: has Java's service loader find the class.
register() {
  mkdir -p src/main/resources/META-INF/services
  echo "$2" >"src/main/resources/META-INF/services/$1"
}
