add() { echo 0; }
