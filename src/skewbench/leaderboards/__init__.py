"""Published leaderboards, and joining a study to one with `extends`."""
