<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="0" name="sanity" skipped="0" tests="1" time="2.097">
    <testsuite errors="0" failures="0" name="native (small)" skipped="0" tests="1" time="2.097" timestamp="2026-12-30T00:00:58Z">
        <properties>
            <property name="agent" value="native"/>
            <property name="model" value="small"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:eda91acef40752e6d039a37507ac8becddcd93051eec8b2a2ce4c1383d8a97ec"/>
        </properties>
        <testcase classname="native (small)" name="shell/add" time="2.097">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <system-out>A script stood in for the model.</system-out>
    </testsuite>
</testsuites>
