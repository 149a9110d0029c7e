<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project, which knows Bluejay only by its client jar. The tests give it the Java example as its source. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.example</groupId>
  <artifactId>transpose</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
  </properties>

  <repositories>
    <repository>
      <id>bluejay</id>
      <url>file://${env.BJ_HOME}/share/bluejay/maven</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>dev.bluejay</groupId>
      <artifactId>bluejay-client</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
