<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="0" name="sanity" skipped="0" tests="1" time="0.292">
    <testsuite errors="0" failures="0" name="reference" skipped="0" tests="1" time="0.292" timestamp="2026-12-30T00:01:33Z">
        <properties>
            <property name="agent" value="reference"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:4505e422c450976cc04396701f448cb5bfc1970189ff66fe7030b40eee1141df"/>
        </properties>
        <testcase classname="reference" name="shell/calc-3e5a417c" time="0.292">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 1/1</system-out>
        </testcase>
    </testsuite>
</testsuites>
