int sum(List<int> numbers) => numbers.fold(0, (total, n) => total + n);
