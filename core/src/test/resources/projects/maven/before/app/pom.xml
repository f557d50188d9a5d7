<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>
  <artifactId>app</artifactId>
  <dependencies>
    <dependency><groupId>shop</groupId><artifactId>core</artifactId><version>1</version></dependency>
  </dependencies>
</project>
