import 'package:sum/sum.dart';
import 'package:tap/tap.dart';

void main() {
  test('takes negative numbers', () => expect(sum([-7, 2]), -5));
  test('keeps a single number', () => expect(sum([41]), 41));
}
