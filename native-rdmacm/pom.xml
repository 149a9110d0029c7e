<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bluejay</groupId>
    <artifactId>bluejay</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bluejay-transport</artifactId>
  <description>The C transport library and its Java face</description>

  <properties>
    <!-- The contract mostly waits, so two transports take it side by side. -->
    <forkCount>2</forkCount>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${project.build.directory}/native</directory>
        <targetPath>dev/bluejay/transport/${os.arch}</targetPath>
        <includes>
          <include>libbluejay-transport.so</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>make</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>make</executable>
              <arguments>
                <argument>--silent</argument>
                <argument>--jobs=4</argument>
                <argument>all</argument>
                <argument>test-programs</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
