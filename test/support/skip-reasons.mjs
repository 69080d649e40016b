// A reporter that says why each skipped test is skipped, which the default one leaves out.
export default class SkipReasons {
  onTestCaseResult(test) {
    const { state, note } = test.result();
    if (state === 'skipped' && note) console.log(`Skipped in ${test.project.name}: ${test.fullName}: ${note}.`);
  }
}
