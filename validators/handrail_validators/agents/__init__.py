"""Guards that give an agent what a fixed program has: a goal, a state and an end."""
