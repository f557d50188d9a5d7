int sum(List<int> numbers) => throw UnimplementedError();
