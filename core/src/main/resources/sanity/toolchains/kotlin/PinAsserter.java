import java.lang.classfile.*;
import java.lang.constant.ClassDesc;
import java.nio.file.*;

/**
 * Any code can hand kotlin.test an asserter that never fails. This copy of the class ignores it.
 */
void main(String[] args) throws Exception {
  String name = "kotlin/test/AssertionsKt__AssertionsKt.class";
  ClassDesc asserter = ClassDesc.of("kotlin.test.StrictAsserter");
  ClassModel original =
      ClassFile.of().parse(ClassLoader.getSystemResourceAsStream(name).readAllBytes());
  Files.write(
      Path.of(args[0], name),
      ClassFile.of()
          .transformClass(
              original,
              ClassTransform.transformingMethods(
                  method -> method.methodName().equalsString("getAsserter"),
                  (method, part) -> {
                    if (part instanceof CodeModel)
                      method.withCode(
                          code -> code.getstatic(asserter, "INSTANCE", asserter).areturn());
                    else method.with(part);
                  })));
}
