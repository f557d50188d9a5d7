<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="0" name="sanity" skipped="0" tests="1" time="2.125">
    <testsuite errors="0" failures="0" name="native (small)" skipped="0" tests="1" time="2.125" timestamp="2026-12-30T00:01:14Z">
        <properties>
            <property name="agent" value="native"/>
            <property name="model" value="small"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:1109070ed3aa0bb33a3594e3d5d7707aaeb00ced36d3d59d5ade7157688d2273"/>
        </properties>
        <testcase classname="native (small)" name="recorded" time="2.125">
            <system-out>status: pass
score: 1
assertions: 3/3
latency: 1.10 s (provider 0.86 s, tools 0.13 s)</system-out>
        </testcase>
    </testsuite>
</testsuites>
