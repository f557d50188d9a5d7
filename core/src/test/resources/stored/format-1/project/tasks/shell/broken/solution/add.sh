add() { echo 1; }
