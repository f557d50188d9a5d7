import 'package:sum/sum.dart';
import 'package:tap/tap.dart';

void main() {
  test('adds two numbers', () => expect(sum([1, 2]), 3));
  test('adds three numbers', () => expect(sum([2, 3, 4]), 9));
}
