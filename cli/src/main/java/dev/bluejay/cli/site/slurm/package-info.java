/** Real machines that Slurm has given a job: how they are reached with no ssh, and a program that srun starts. */
@NullMarked
package dev.bluejay.cli.site.slurm;

import org.jspecify.annotations.NullMarked;
