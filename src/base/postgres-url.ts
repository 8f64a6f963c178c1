export const isPostgres = (location = ''): boolean => /^postgres(ql)?:\/\//i.test(location);
