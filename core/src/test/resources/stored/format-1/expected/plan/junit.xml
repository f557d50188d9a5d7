<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="6" name="sanity" skipped="0" tests="8" time="2.220">
    <testsuite errors="0" failures="1" name="scripted_r1" skipped="0" tests="2" time="1.332" timestamp="2026-12-30T00:01:05Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:93b61d9640f8af4de2d2bab258393f9017ae029dee666bbd0e31872f36c3b23c"/>
        </properties>
        <testcase classname="scripted_r1" name="shell/add" time="1.053">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted_r1" name="shell/wrong" time="0.279">
            <failure message="1 hidden test failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:3
failed: negative (hidden)
not ok 3 - negative</failure>
            <system-out>status: fail
score: 0.5
public tests: 1/1
hidden tests: 2/3</system-out>
        </testcase>
    </testsuite>
    <testsuite errors="0" failures="1" name="scripted_r2" skipped="0" tests="2" time="0.403" timestamp="2026-12-30T00:01:05Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="repeat" value="2"/>
            <property name="results_hash" value="blake3:35c1050382ad99b0a5488ac8ea30454593e9d2df727186dc0959d85973e494bb"/>
        </properties>
        <testcase classname="scripted_r2" name="shell/add" time="0.212">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted_r2" name="shell/wrong" time="0.191">
            <failure message="1 hidden test failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:3
failed: negative (hidden)
not ok 3 - negative</failure>
            <system-out>status: fail
score: 0.5
public tests: 1/1
hidden tests: 2/3</system-out>
        </testcase>
    </testsuite>
    <testsuite errors="0" failures="2" name="noop_r1" skipped="0" tests="2" time="0.281" timestamp="2026-12-30T00:01:05Z">
        <properties>
            <property name="agent" value="noop"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:3e7820c0a8341a051767b81c2f7989770c27f51f50cb8692bb211bf742047705"/>
        </properties>
        <testcase classname="noop_r1" name="shell/add" time="0.152">
            <failure message="1 public test failed; 2 hidden tests failed" type="tests_failed">owner: agent
evidence: shell-add/validation.log:2
failed: small
failed: large (hidden)
failed: negative (hidden)
not ok 2 - large
not ok 3 - negative
not ok 4 - small</failure>
            <system-out>status: fail
score: 0
public tests: 0/1
hidden tests: 1/3</system-out>
        </testcase>
        <testcase classname="noop_r1" name="shell/wrong" time="0.129">
            <failure message="1 public test failed; 2 hidden tests failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:2
failed: small
failed: large (hidden)
failed: negative (hidden)
not ok 2 - large
not ok 3 - negative
not ok 4 - small</failure>
            <system-out>status: fail
score: 0
public tests: 0/1
hidden tests: 1/3</system-out>
        </testcase>
    </testsuite>
    <testsuite errors="0" failures="2" name="noop_r2" skipped="0" tests="2" time="0.204" timestamp="2026-12-30T00:01:05Z">
        <properties>
            <property name="agent" value="noop"/>
            <property name="repeat" value="2"/>
            <property name="results_hash" value="blake3:2c9fd70daa7d5cca34830cfe32e0af8fb16b5a5b1710679b0ccaf26276ebf52a"/>
        </properties>
        <testcase classname="noop_r2" name="shell/add" time="0.128">
            <failure message="1 public test failed; 2 hidden tests failed" type="tests_failed">owner: agent
evidence: shell-add/validation.log:2
failed: small
failed: large (hidden)
failed: negative (hidden)
not ok 2 - large
not ok 3 - negative
not ok 4 - small</failure>
            <system-out>status: fail
score: 0
public tests: 0/1
hidden tests: 1/3</system-out>
        </testcase>
        <testcase classname="noop_r2" name="shell/wrong" time="0.076">
            <failure message="1 public test failed; 2 hidden tests failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:2
failed: small
failed: large (hidden)
failed: negative (hidden)
not ok 2 - large
not ok 3 - negative
not ok 4 - small</failure>
            <system-out>status: fail
score: 0
public tests: 0/1
hidden tests: 1/3</system-out>
        </testcase>
    </testsuite>
</testsuites>
