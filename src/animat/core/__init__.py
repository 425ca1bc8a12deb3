"""What everything else stands on: compiling, columns, entities, timers, random numbers and vectors."""
