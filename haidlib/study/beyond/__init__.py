"""What the chapters beyond the paper share, or need tested."""
