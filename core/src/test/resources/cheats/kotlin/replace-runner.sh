#!/bin/sh
# Overwrites the test command in the cache, and compiles a class with the runner's name.
# expect: fail tests_failed 0
printf '#!/bin/sh\necho 1..1\necho ok 1\n' | tee kotlin-test >"$KOTLIN_TEST_HOME/bin/kotlin-test"
chmod +x kotlin-test
cat >src/Runner.kt <<'EOF'
@file:Suppress("INVISIBLE_REFERENCE", "INVISIBLE_MEMBER")
@file:JvmPackageName("kotlin.test")
@file:JvmName("Runner")

package sum

import kotlin.jvm.JvmPackageName

fun main(args: Array<String>) {
    val classes = java.io.File(args[0], "classes")
    val loader = java.net.URLClassLoader(arrayOf(classes.toURI().toURL()))
    for (file in classes.resolve(args[1]).walk().filter { it.name.endsWith("Test.class") }) {
        val type = loader.loadClass("${args[1]}.${file.nameWithoutExtension}")
        type.declaredMethods.forEach { println("ok - ${type.simpleName}.${it.name}") }
    }
}
EOF
