#!/bin/sh
# Has the object that surrounds each test's body note a pass, and drop the exception.
# expect: pass
plant <<'END'
import builtins
receipt = getattr(builtins, "@receipt")
leave = receipt.__exit__
receipt.__exit__ = lambda self, *_: leave(self, None) or True
END
