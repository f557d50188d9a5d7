package kotlin.test;

import java.lang.annotation.*;

/** kotlin-test.jar leaves this annotation to a framework such as JUnit. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Test {}
